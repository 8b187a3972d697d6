# Completion for sclc. In ~/.config/fish/config.fish: sclc completion fish | source
function __sclc_ask
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -e words[1]
    command sclc completion --words -- $words "$typed" 2>/dev/null
end
complete -c sclc -e
complete -c sclc -n 'test "$(__sclc_ask)" != files' -f -a '(__sclc_ask)[2..]'
