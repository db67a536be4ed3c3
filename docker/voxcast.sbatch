#!/usr/bin/env bash
#SBATCH --job-name=voxcast
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=4:00:00
#SBATCH --output=voxcast-%j.log
#
# Usage: sbatch voxcast.sbatch PROGRAM [SERVE_ARGUMENT...]
# PROGRAM is voxcast.sif, or bin/voxcast of the unpacked archive. The job's log says how to connect.
#   LOGIN_NODE   the name under which you reach the cluster (the host that the job was submitted from)
#   LOCAL_PORT   the port on your own machine (8080)
# To render on the CPU, pass --gres=none to sbatch and --backend cpu to the server.
set -euo pipefail
program=${1:?name voxcast.sif or bin/voxcast}
shift
command=("$program")
if [[ $program == *.sif ]]; then command=(apptainer exec --nv "$program" voxcast); fi
local_port=${LOCAL_PORT:-8080}

# A job that cannot use its GPU ends with the cause, rather than hold the GPU and render on the CPU.
export VOXCAST_BACKEND=${VOXCAST_BACKEND:-cuda}
if [[ -n ${SLURM_JOB_GPUS:-}${SLURM_GPUS_ON_NODE:-} ]]; then
    backend=$VOXCAST_BACKEND
    if [[ " $* " =~ \ --backend[=\ ]([^ ]*) ]]; then backend=${BASH_REMATCH[1]}; fi
    if [[ $backend != cuda ]]; then
        echo "This job holds a GPU, but asks for the back end '$backend'. For the CPU, submit with --gres=none." >&2
        exit 2
    fi
fi

# Others may read the log, so the link with the token goes into a file of your own.
link=$SLURM_SUBMIT_DIR/voxcast-$SLURM_JOB_ID.url

explain() {
    local line
    while IFS= read -r line; do
        [[ $line =~ ^Open\ http://.*:([0-9]+)/(.*) ]] || continue
        (umask 077 && rm -f "$link" && echo "http://localhost:$local_port/${BASH_REMATCH[2]}" >"$link")
        echo "On your own machine, run:"
        echo "  ssh -N -L $local_port:localhost:${BASH_REMATCH[1]}" \
            "-J $SLURM_JOB_USER@${LOGIN_NODE:-$SLURM_SUBMIT_HOST} $SLURM_JOB_USER@$SLURMD_NODENAME"
        echo "If the nodes take no SSH, submit with VOXCAST_HOST=0.0.0.0, and run:"
        echo "  ssh -N -L $local_port:$SLURMD_NODENAME:${BASH_REMATCH[1]}" \
            "$SLURM_JOB_USER@${LOGIN_NODE:-$SLURM_SUBMIT_HOST}"
        echo "Then open the link in $link"
    done
    rm -f "$link"
}

# Nodes are shared, so the server picks a free port. It takes this shell's place, and so gets Slurm's signals.
exec "${command[@]}" serve --host "${VOXCAST_HOST:-127.0.0.1}" --port 0 "$@" > >(trap '' TERM && explain)
