# shellcheck shell=bash
# The script of a JupyterLab job. Its server listens on a socket in a private folder, which no other account can reach.
if ! command -v jupyter-lab >/dev/null; then
  echo 'jobdeck: JupyterLab is not installed in this environment.' >&2
  exit 127
fi
# These outrank the user's own config, which may switch the token off, or set a port.
settings=$(dirname "$JOBDECK_SOCKET")
for name in jupyter_server_config jupyter_lab_config; do
  printf '%s\n' 'import os' 'c.IdentityProvider.token = os.environ["JOBDECK_TOKEN"]' 'c.ServerApp.port = 8888' >"$settings/$name.py"
done
JUPYTER_TOKEN=$JOBDECK_TOKEN JUPYTER_CONFIG_PATH=$settings$(printenv JUPYTER_CONFIG_PATH | sed s/^/:/) \
  jupyter-lab --no-browser "--sock=$JOBDECK_SOCKET" --allow-root
