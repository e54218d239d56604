# What a case is. The value of this file is the list of all cases.

floating <- c("double", "single")
numbers <- c(floating, "integer")
all_types <- c(numbers, "logical")
all_shapes <- c("tall", "wide", "odd")

# `call` is what a user writes, in the inputs of bench/inputs.R. `peer` is the same in Python, in the names of
# bench/peers.py; elements named cupy, torch or jax replace it for that peer, and NA means that it has none.
# The peers store by rows, so to have the same layout their matrices are the transposes of ours.
#
# The result is checked against `base`, which is `call` unless given, run by base R on ordinary data. With
# `each`, only a sample of the elements is computed there. Or else `holds` must be true of the result, `out`.
# A `queued` case waits once for many calls. `inputs` are the case's own.
case <- function(call, peer = NA, types = floating, shapes = "odd", base = NULL, each = FALSE, holds = NULL,
                 sizes = c("small", "large"), queued = FALSE, name = NULL, inputs = NULL) {
  call <- substitute(call)
  list(list(
    name = c(name, deparse1(call))[[1]], call = call, peer = peer, types = types, shapes = shapes,
    base = if (missing(base)) call else substitute(base), each = each, holds = substitute(holds), sizes = sizes,
    queued = queued, inputs = inputs
  ))
}

# An input in R and in Python. One that is `written` is made anew for each case.
input <- function(make, peer = NA, written = FALSE) list(make = substitute(make), peer = peer, written = written)

# Several cases of the same kind, as pairs of a call and its peer.
cases_of <- function(..., .with = list()) {
  given <- as.list(substitute(list(...)))[-1]
  pair <- function(k) do.call(case, c(list(given[[k]], eval(given[[k + 1]])), .with))
  do.call(c, lapply(seq(1, length(given), 2), pair))
}

local({
  files <- list.files("bench/cases", full.names = TRUE)
  do.call(c, lapply(files, function(file) {
    home <- new.env()
    lapply(source(file, local = home)$value, c, home = home)
  }))
})
