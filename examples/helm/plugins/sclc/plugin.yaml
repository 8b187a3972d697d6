# Runs "sclc compile" with the arguments of --post-renderer-args.
apiVersion: v1
type: postrenderer/v1
name: sclc
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: sclc
    args: [compile]
