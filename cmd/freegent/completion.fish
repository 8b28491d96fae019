# Completion for freegent in fish. It evaluates nothing, so the | in a model's name stays text.
function __freegent_complete
    set -l typed (commandline -ct)
    set -l words (commandline -opc)
    set -l found (FREEGENT_ACTIVE_HELP=0 freegent __complete $words[2..] "$typed" 2>/dev/null)
    set -l flag (string match -r -- '^-.*?=' "$typed")
    set -l items (string match -v -- ':*' $found)
    for item in $items
        printf '%s\n' "$flag$item"
    end
    # These two directives ask for files and for folders.
    if test -z "$items"; and contains -- "$found[-1]" :0 :16
        __fish_complete_path (string sub -s (math (string length -- "$flag") + 1) -- "$typed") | string replace -r -- '^' "$flag"
    end
end
complete -c freegent -e
complete -c freegent -f -k -a '(__freegent_complete)'
