# Bash completion for cuwhy. Every candidate comes from the program's own tables.

_cuwhy() {
    local candidate files='' program=$1
    COMPREPLY=()
    if [[ $3 == -- ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
        return
    fi
    while IFS= read -r candidate; do
        if [[ $candidate ]]; then COMPREPLY+=("$candidate"); else files=1; fi
    done < <("${program/#\~/$HOME}" --complete="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
    if [[ $files ]]; then
        compopt -o filenames
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
    fi
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

complete -F _cuwhy cuwhy
