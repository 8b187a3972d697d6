# A GitHub Actions workflow, for .github/workflows/ in a repository with ./SCFile and manifests in k8s/.
name: placement
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  placement:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with:
        go-version: stable
    - run: go install github.com/sclc/sclc/cmd/sclc@latest
    - name: The rules can hold
      run: sclc check --format sarif SCFile k8s/ > sclc.sarif
    - if: ${{ !cancelled() }}
      uses: github/codeql-action/upload-sarif@v3
      with:
        sarif_file: sclc.sarif
    - name: The manifests are current
      run: sclc compile -d SCFile k8s/
    - name: The rules are formatted
      run: sclc fmt -d SCFile
