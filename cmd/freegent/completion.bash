# Completion for freegent in bash. It evaluates nothing, and escapes the | in a model's name.
_freegent() {
    local line=${COMP_LINE:0:COMP_POINT} words found item
    # Without -r, read takes the backslashes out. The dot keeps an empty last word.
    read -a words <<<"$line."
    local last=$((${#words[@]} - 1))
    words[last]=${words[last]%.}
    words=("${words[@]//[\"\']/}")
    found=$(FREEGENT_ACTIVE_HELP=0 "${words[0]/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null) || return
    local directive=${found##*:} items=()
    while IFS= read -r item; do
        [[ $item == :* ]] || items+=("$item")
    done <<<"$found"

    COMPREPLY=()
    if ((${#items[@]} == 0)); then
        ((directive & 4)) || compopt -o default 2>/dev/null
        return 0
    fi
    # Bash replaces only $2, which begins after an open quote, an = or a colon.
    local typed=${line##* }
    [[ $typed == -*=* ]] && typed=${typed#*=}
    local kept=${typed%"$2"}
    for item in "${items[@]}"; do
        if ((COMP_TYPE == 63 && ${#items[@]} > 1)); then
            COMPREPLY+=("${item/$'\t'/  -- }")
            continue
        fi
        item=${item%%$'\t'*}
        [[ $kept == [\"\']* ]] || item=${item//|/\\|}
        COMPREPLY+=("${item#"${kept#[\"\']}"}")
    done
}
complete -F _freegent freegent
