# The value of this file is a timer with the method of bench/peers.py: the median wall time of up to 100
# calls, in ms, after a warm-up. `share` shortens both.
function(call, share = 1) {
  times_within <- function(seconds, most) {
    times <- numeric()
    while (length(times) < 3 || length(times) < most && sum(times) < share * seconds) {
      start <- unclass(Sys.time())
      call()
      times <- c(times, unclass(Sys.time()) - start)
    }
    times
  }
  times_within(0.5, Inf)
  1000 * median(times_within(0.7, 100))
}
