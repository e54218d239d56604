# Timing, with the method of bench/peers.py.

# Runs a call until its expressions are sent to be compiled. That takes two large calls, or about 100 small ones.
run_until_hot <- function(call, is_small) {
  call()
  call()
  until <- Sys.time() + 0.005
  for (k in seq_len(12 * is_small)) if (Sys.time() < until) call()
}

# The median wall time in ms: of 3 to 15 calls within about `seconds`, or of fewer that exhaust the `patience`.
median_ms <- function(call, seconds = 0.01, patience = 50 * seconds) {
  run_until_hot(call, FALSE)
  # The peers too compile in their warm-up.
  cudamatrix:::finish_compiling()
  times <- numeric()
  while (length(times) < 15 && sum(times) < if (length(times) < 3) patience else seconds) {
    start <- unclass(Sys.time())
    call()
    times <- c(times, unclass(Sys.time()) - start)
  }
  1000 * median(times)
}
