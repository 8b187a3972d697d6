- id: sclc-fmt
  name: sclc fmt
  description: Puts rules files in their canonical form.
  language: golang
  entry: sclc fmt -w
  files: (^|[/.])SCFile$

# A conflict lies between files, so the check reads those that args names, whichever of them changed.
- id: sclc-check
  name: sclc check
  description: Finds conflicts and mistakes in placement rules and manifests.
  language: golang
  entry: sclc check
  args: [SCFile, .]
  pass_filenames: false
  files: (^|[/.])SCFile$|\.(ya?ml|json)$
