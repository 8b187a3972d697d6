#compdef sclc
# Completion for sclc. In ~/.zshrc, after compinit: source <(sclc completion zsh)
_sclc() {
  local -a lines
  lines=("${(@f)$(command sclc completion --words -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  if [[ $lines[1] == files ]]; then
    compset -P '-[^=]#='
    _files
  else
    shift lines
    lines=("${(@)lines/$'\t'/:}")
    _describe sclc lines
  fi
}
if [[ $funcstack[1] == _sclc ]]; then _sclc "$@"; else compdef _sclc sclc; fi
