# shellcheck shell=bash disable=SC2034,SC2154  # the tables and the results are the caller's variables
# What may come next on a command line, for bash and zsh alike. Both split words here, and neither expands globs.

_plumbline_add_words() {
    local word
    for word in $1; do offers+=("$word"); done
}

_plumbline_add_lines() {
    local line
    while IFS= read -r line; do
        [[ -z $line ]] || offers+=("$1$line")
    done
}

_plumbline_add_revisions() {
    _plumbline_add_lines "$1" < <(git for-each-ref --format='%(refname:short)' 2>/dev/null && echo HEAD)
}

# With an argument, their tags too.
_plumbline_add_machines() {
    local folder=${BENCH_MACHINES:-${XDG_CONFIG_HOME:-$HOME/.config}/plumbline/machines}
    [[ -d $folder ]] || return 0
    _plumbline_add_lines '' < <(find "$folder/" -maxdepth 1 -name '*.toml' | sed 's|.*/||; s|\.toml$||')
    [[ $# -eq 0 ]] || _plumbline_add_lines '' < <(
        find "$folder/" -maxdepth 1 -name '*.toml' -exec awk '
            /^[ \t]*tags[ \t]*=/ { inside = 1 }
            inside { sub(/#.*/, ""); n = split($0, part, "[\"\047]"); for (i = 2; i < n; i += 2) print part[i] }
            /]/ { inside = 0 }' {} +
        echo all
    )
}

# Offers the values of a placeholder in the help, such as FILE or add|list.
_plumbline_add_values() {
    case $1 in
        FILE | TOOL) paths=files ;;
        DIR | *SUITE) paths=${paths:-folders} ;;
        REV) _plumbline_add_revisions '' ;;
        *..*) if [[ $typed == *..* ]]; then _plumbline_add_revisions "${typed%%..*}.."; else _plumbline_add_revisions ''; fi ;;
        REMOTE) _plumbline_add_lines '' < <(git remote 2>/dev/null) ;;
        MACHINE) _plumbline_add_machines ;;
        KIND) _plumbline_add_values "$suite_kinds" ;;
        [[:lower:]]*) _plumbline_add_words "${1//\|/ }" ;;
    esac
}

_plumbline_add_option_values() {
    case $1 in
        on) _plumbline_add_machines with-tags ;;
        machine) _plumbline_add_machines ;;
        branch | commit) _plumbline_add_revisions '' ;;
        *) _plumbline_add_values "${argument_of[$1]-}" ;;
    esac
}

# FORM OPERAND...: offers what follows these operands in one form of the command, unless they rule that form out.
_plumbline_follow_form() {
    local form=$1 part name
    shift
    for part in $form; do
        name=${part#\[} && name=${name%\]} && name=${name%...} && name=${name%\]}
        [[ $name != -- ]] || continue
        [[ $name != --* ]] || return 0
        if [[ $# -eq 0 || $part == *... || $part == *'...]' ]]; then
            [[ $command/$name != machine/NAME || $form == add\ * ]] || name=MACHINE
            _plumbline_add_values "$name"
            return 0
        fi
        [[ $name != [[:lower:]]* || "|$name|" == *"|$1|"* ]] || return 0
        shift
    done
}

_plumbline_add_operands() {
    local rest="${forms_of[$command]-};"
    while [[ -n $rest ]]; do
        _plumbline_follow_form "${rest%%;*}" "$@"
        rest=${rest#*;}
    done
}

# WORD...: from the words between the program and `typed`, fills `offers`, and sets `paths` to files or folders.
_plumbline_expect() {
    local IFS=' ' word command=_ pending='' ended='' operands
    operands=()
    for word in "$@"; do
        if [[ -n $pending ]]; then
            pending=''
        elif [[ -z $ended && $word == -- ]]; then
            ended=yes
        elif [[ -z $ended && $word == --* ]]; then
            [[ $word == *[^[:alnum:]-]* || -z ${argument_of[${word#--}]-} ]] || pending=${word#--}
        elif [[ $command == _ && ${#operands[@]} -eq 0 && $word != *' '* && " $command_names " == *" $word "* ]]; then
            command=$word
        else
            operands+=("$word")
        fi
    done
    if [[ -n $pending ]]; then
        _plumbline_add_option_values "$pending"
    elif [[ -z $ended && $typed == -* ]]; then
        for word in ${options_of[$command]-} help; do offers+=("--$word"); done
        [[ $command != _ ]] || offers+=(--version)
    else
        [[ $command != _ || ${#operands[@]} -gt 0 ]] || _plumbline_add_words "$command_names"
        _plumbline_add_operands "${operands[@]}"
    fi
}
