# shellcheck shell=bash disable=SC2034 # the shared functions use the variables
# Completion of @NAME@ for bash, from `@NAME@ --generate bash`.
# @SHARED@

_IDENTIFIER_add_files() {
    local path
    while IFS= read -r path; do
        if [[ -d $path || $files == '*' || $path =~ \.($files)$ ]]; then
            COMPREPLY+=("$path")
            compopt -o filenames
        fi
    done < <(compgen -f -- "$1")
}

# Readline also breaks words at = and :, and replaces only the last piece, which is $2.
_IDENTIFIER() {
    local line=${COMP_LINE:0:COMP_POINT} words rows=() files='' joint='' lead=''
    # shellcheck disable=SC2162 # backslashes escape, as they do for the shell
    read -a words <<<"${line//[\'\"]/}."
    words[-1]=${words[-1]%.} # the dot stood for a word that may still be empty
    _IDENTIFIER_offer "${words[@]:1}"

    local row kept=${words[-1]%"$2"}
    COMPREPLY=()
    for row in "${rows[@]}"; do
        row=$lead${row%%:*}
        [[ $row != "${words[-1]}"* ]] || COMPREPLY+=("${row#"$kept"}")
    done
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
    [[ -z $files ]] || _IDENTIFIER_add_files "$2"
}

complete -F _IDENTIFIER @NAME@
