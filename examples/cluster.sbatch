#!/bin/bash
# Checks the nodes of a Slurm job against each other, and then measures how two problems scale.
#
#   sbatch --partition=gpu --nodes=8 --gpus-per-node=4 examples/cluster.sbatch
#
# The program is KERNELRACE_MPI, else build/kernelrace-mpi, else the installed one. Arguments go to
# the survey, as in `cluster.sbatch gemm --api cuda`, and SCALE_OPTIONS go to `scale`. Where srun
# does not start MPI by default, set SLURM_MPI_TYPE to one from `srun --mpi=list`, such as pmix.
#
#SBATCH --job-name=kernelrace
#SBATCH --nodes=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=01:00:00
#SBATCH --output=kernelrace-%j.log

set -u
program=${KERNELRACE_MPI:-$(PATH=$PWD/build:$PATH command -v kernelrace-mpi || echo kernelrace-mpi)}
results=kernelrace-$SLURM_JOB_ID
read -ra scale_options <<<"${SCALE_OPTIONS:-}"
mkdir -p "$results"

# A site's modules often set this to 1, and the CPU would then be raced on one thread.
unset OMP_NUM_THREADS

# One rank that has all of its node races the devices in turn.
srun --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --cpus-per-task="$SLURM_CPUS_ON_NODE" \
    --cpu-bind=none "$program" survey "$@" \
    --json "$results/survey.json" --report "$results/survey.html"
status=$?
if ((status != 0)); then
    echo "The survey ended with code $status, so scaling is not measured." >&2
    exit "$status"
fi

# A rank for each GPU, or one for each node that has none.
ranks=${SLURM_GPUS_ON_NODE:-1}
for problem in nbody cg; do
    srun --ntasks=$((SLURM_JOB_NUM_NODES * ranks)) --ntasks-per-node="$ranks" \
        --cpus-per-task=$((SLURM_CPUS_ON_NODE / ranks)) "$program" scale "$problem" \
        "${scale_options[@]}" --json "$results/$problem.json" --report "$results/$problem.html" ||
        status=$?
done
exit "$status"
