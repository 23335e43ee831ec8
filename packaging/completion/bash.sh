# shellcheck shell=bash disable=SC2034  # the tables are for the functions of common.sh

# Sets `line` to the words up to the cursor. Bash cuts them at every = and :, which only the first of an option is here.
_plumbline_read_line() {
    local word rest=${COMP_LINE:0:COMP_POINT} i
    for ((i = 0; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]-}
        if [[ $i -eq 0 || $rest == [[:space:]]* ]]; then line+=(''); fi
        rest=${rest#"${rest%%[![:space:]]*}"}
        [[ $i -lt $COMP_CWORD ]] || word=$rest
        rest=${rest#"$word"}
        line[-1]+=$word
    done
    if [[ ${line[-1]} == --?*=* ]]; then
        word=${line[-1]}
        line[-1]=${word%%=*}
        line+=("${word#*=}")
    fi
}

_plumbline_complete() {
    local -A summary_of options_of forms_of help_of argument_of
    local - command_names suite_kinds line=() offers=() paths='' typed offer
    set -f
    "_plumbline_${1##*/}"
    _plumbline_read_line
    typed=${line[-1]}
    _plumbline_expect "${line[@]:1:${#line[@]}-2}"
    COMPREPLY=()
    for offer in "${offers[@]}"; do
        # The name of a branch may hold $( ).
        [[ $offer != "$typed"* ]] || printf -v "COMPREPLY[${#COMPREPLY[@]}]" %q "$offer"
    done
    case $paths in
        files) compopt -o default ;;
        folders) compopt -o plusdirs ;;
    esac
}

_plumbline_register() {
    complete -F _plumbline_complete "$1"
}
