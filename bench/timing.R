# Timing, with the method of bench/peers.py.

# Runs a call until its expressions are sent to be compiled. That takes two large calls, or about 100 small ones.
run_until_hot <- function(call, is_small) {
  call()
  call()
  until <- Sys.time() + 0.005
  for (k in seq_len(12 * is_small)) if (Sys.time() < until) call()
}

seconds_of <- function(call) {
  start <- unclass(Sys.time())
  call()
  unclass(Sys.time()) - start
}

# The median wall time in ms: of 3 to 15 calls within about `seconds`, or of fewer that exhaust the `patience`.
median_ms <- function(call, seconds = 0.01, patience = 50 * seconds) {
  call()
  warm <- seconds_of(call)
  # The peers too compile in their warm-up.
  cudamatrix:::finish_compiling()
  times <- seconds_of(call)
  # One stalled call must not pass for a slow case.
  while (length(times) < 3 && length(times) * min(warm, times) < patience) times <- c(times, seconds_of(call))
  while (length(times) %in% 3:14 && sum(times) < seconds) times <- c(times, seconds_of(call))
  1000 * median(times)
}
