# shellcheck shell=bash disable=SC2034 # the variables are the caller's

# Adds what a place on the command line offers, or fails where there is no such place.
#   rows   words, each as WORD:HELP
#   files  extensions as in 'cu|cl', or '*' for any file, or '/' for folders
#   joint  a sign after which the value starts afresh
_IDENTIFIER_look_up() {
    case $1 in
    # @OFFERS@
    *) return 1 ;;
    esac
}

# Takes the arguments up to the cursor. It sets the above, and `lead` to the part of the last
# argument that stands before the offer.
_IDENTIFIER_offer() {
    local command='' work='' option=''
    if [[ $1 == help && $# == 2 ]] || [[ $1 != -* && $# == 1 ]]; then
        _IDENTIFIER_look_up commands
        return
    fi
    if [[ $1 != -* ]]; then
        command=$1
        shift
    fi
    while (($# > 1)); do
        if [[ -n $option ]]; then
            option=''
        elif [[ $1 == -* ]]; then
            _IDENTIFIER_look_up "value $command $1" && option=$1
        elif [[ -z $work ]]; then
            work=$1
        fi
        shift
    done

    rows=() files='' joint=''
    if [[ -n $option ]]; then
        _IDENTIFIER_look_up "value $command $option"
    elif [[ $1 == --*=* ]]; then
        lead=${1%%=*}=
        _IDENTIFIER_look_up "value $command ${1%%=*}"
    elif [[ $1 == -* ]]; then
        _IDENTIFIER_look_up "options $command"
    elif [[ -z $work ]] || ! _IDENTIFIER_look_up "takes-parameters $command"; then
        _IDENTIFIER_look_up "words $command"
    elif [[ $1 == *=* ]]; then
        lead=${1%%=*}=
        _IDENTIFIER_look_up "parameter $work ${1%%=*}"
    else
        _IDENTIFIER_look_up "parameters $work"
    fi
    if [[ -n $joint && $1 == "$lead"*"$joint"* ]]; then
        lead=${1%"$joint"*}$joint
    fi
}
