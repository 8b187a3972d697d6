# Completion for sclc. In ~/.bashrc: eval "$(sclc completion bash)"
_sclc() {
  local words kind word split
  # COMP_WORDS would split --flag=value. Without -r, an escaped space stays in its word.
  # The dot keeps an empty last word.
  IFS=$' \t' read -a words <<<"${COMP_LINE:0:COMP_POINT}."
  word=${words[${#words[@]} - 1]%.}
  words[${#words[@]} - 1]=$word
  split=${word%"$2"} # the part of the word that bash does not replace
  COMPREPLY=()
  {
    IFS= read -r kind
    while IFS=$'\t' read -r word _; do COMPREPLY+=("${word#"$split"}"); done
  } <<<"$(command sclc completion --words -- "${words[@]:1}" 2>/dev/null)"
  [[ $kind == files ]] || compopt +o default 2>/dev/null
  return 0
}
complete -o default -F _sclc sclc
