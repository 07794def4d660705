#compdef @NAME@
# Completion of @NAME@ for zsh, from `@NAME@ --generate zsh`.
# @SHARED@

_IDENTIFIER_complete() {
    local files='' joint='' lead='' before=$compstate[nmatches]
    local -a rows whole unfinished
    _IDENTIFIER_offer "${(@Q)words[2,CURRENT-1]}" "$PREFIX"
    compset -p ${#lead}

    unfinished=(${(M)rows:#[^:]#=:*})
    whole=(${rows:|unfinished})
    _describe word whole -- unfinished -S ''
    case $files in
    '') ;;
    /) _files -/ ;;
    '*') _files ;;
    *) _files -g "*.($files)(-.)" ;;
    esac
    ((compstate[nmatches] > before))
}

# From a folder in $fpath this file is itself a function, called to complete. Sourced, it is not.
compdef _IDENTIFIER_complete @NAME@
if [[ $funcstack[1] == _@NAME@ ]]; then
    _IDENTIFIER_complete
fi
