# Timing, with the method of bench/peers.py.

# Two calls, and a wait for any kernel that they sent to be compiled, as the peers compile in their own warm-up.
warm_up <- function(call) {
  call()
  call()
  cudamatrix:::finish_compiling()
}

# The median wall time of 3 to 25 calls, in ms.
median_ms <- function(call, seconds = 0.02) {
  warm_up(call)
  times <- numeric()
  while (length(times) < 3 || length(times) < 25 && sum(times) < seconds) {
    start <- unclass(Sys.time())
    call()
    times <- c(times, unclass(Sys.time()) - start)
  }
  1000 * median(times)
}
