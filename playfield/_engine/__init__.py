"""Private: batches, threads, snapshots, buffers and the compiler. `envs`, `kernels` and `plugin` export from here."""
