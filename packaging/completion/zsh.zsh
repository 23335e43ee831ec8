_plumbline_complete() {
    local -A summary_of options_of forms_of help_of argument_of
    local -a line offers described
    local command_names suite_kinds paths typed offer about found=1
    _plumbline_${service:t}
    line=("${(@Q)words[2,CURRENT-1]}")
    compset -P 1 '--?*=' && line+=(${IPREFIX%=})
    typed=${(Q)PREFIX}
    () {
        setopt local_options sh_word_split no_glob
        _plumbline_expect "$@"
    } "${line[@]}"
    for offer in $offers; do
        about=
        if [[ $offer == --* ]]; then
            about=$help_of[${offer#--}]
        elif (( ! ${#${line:#-*}} )); then
            about=$summary_of[$offer]
        fi
        described+=("${offer//:/\\:}${about:+:$about}")
    done
    _describe value described && found=0
    case $paths in
        files) _files && found=0 ;;
        folders) _files -/ && found=0 ;;
    esac
    return found
}

# This file is the body of an autoloaded function, so its first call has to complete as well.
_plumbline_register() {
    compdef _plumbline_complete $1
    _plumbline_complete
}

