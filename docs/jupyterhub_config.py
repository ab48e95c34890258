"""A JupyterHub for a class on one Linux server. The steps are in classroom.md."""

c = get_config()  # noqa: F821
ROOT = "/opt/course"

# Learners sign in with their accounts on the server, which must be in this group.
c.PAMAuthenticator.allowed_groups = {"learners"}
# The hub listens on loopback only. Put a reverse proxy with HTTPS in front of it.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.ConfigurableHTTPProxy.command = [f"{ROOT}/proxy/node_modules/.bin/configurable-http-proxy"]

# Each start adds the lessons that the learner lacks, and leaves their work alone.
start = 'course lab ~/lessons --no-launch && exec jupyterhub-singleuser "$@"'
c.Spawner.cmd = ["bash", "-c", start, "start"]
# So that no learner can listen to another's kernel.
c.Spawner.args = ["--MappingKernelManager.transport_encryption=auto"]
c.Spawner.notebook_dir = "~/lessons"
c.Spawner.default_url = "/lab/tree/00_start_here.ipynb"
c.Spawner.http_timeout = 120
c.Spawner.environment = {
    "PATH": f"{ROOT}/venv/bin:/usr/bin:/bin",
    "COURSE_DATA": f"{ROOT}/data",
    # A file that the shared cache lacks is an error, so that the whole class has the same data.
    "COURSE_STATION": "jena",
    "COURSE_RIVER": "piscataquis",
    # One core for each learner, so that nobody's seeds take the whole server.
    "LOKY_MAX_CPU_COUNT": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
