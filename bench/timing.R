# Timing, with the method of bench/peers.py.

# Two calls, and a wait for any kernel that they sent to be compiled, as the peers compile in their own warm-up.
warm_up <- function(call) {
  call()
  call()
  cudamatrix:::finish_compiling()
}

# A small expression is compiled only after about 100 calls, and the times are those of a loop beyond that.
run_until_compiled <- function(call) {
  warm_up(call)
  until <- Sys.time() + 0.005
  for (k in 1:12) if (Sys.time() < until) call()
  cudamatrix:::finish_compiling()
}

# The median wall time in ms: of 3 to 15 calls within about `seconds`, or of fewer that take 50 times that.
median_ms <- function(call, seconds = 0.01) {
  warm_up(call)
  times <- numeric()
  while (length(times) < 15 && sum(times) < seconds * if (length(times) < 3) 50 else 1) {
    start <- unclass(Sys.time())
    call()
    times <- c(times, unclass(Sys.time()) - start)
  }
  1000 * median(times)
}
