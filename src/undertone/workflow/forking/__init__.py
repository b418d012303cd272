"""Local jobs are forked from a process that has imported their libraries already.

Snakemake starts every script as usual. At its first import the script asks the `dispatcher`, a
thread of Snakemake's process, for a `server`. The server forks and runs the script, while the
process that Snakemake started is a `client`, which waits and ends as the job did.

Libraries read variables such as OMP_NUM_THREADS and HF_HUB_OFFLINE as they are imported. So a
server is started with a job's environment, and forks only the jobs that have that very one.
"""
