# Element-wise functions. C takes the scans and the commonest calls first; see `first_attempts`.

apply_math <- function(.name, x, ...) {
  switch(.name,
    log = logarithm(x, ...),
    round = to_digits("round", x, 0, ...),
    signif = to_digits("signif", x, 6, ...),
    in_base_type(.name, x, map(.name, x, attributes = attributes(x)))
  )
}

logarithm <- function(x, base) {
  if (missing(base)) map("log", x, attributes = attributes(x)) else map_recycled("log base", x, base)
}

to_digits <- function(.name, .x, .default, digits = .default) {
  in_base_type(.name, .x, map_recycled(.name, .x, digits), host_vector(digits[1]))
}

# Which functions keep integers as integers depends on the version of R, so ask it.
in_base_type <- function(name, x, result, ...) {
  if (is.double(x) || is.integer(result)) {
    return(result)
  }
  sample <- suppressWarnings(get(name, baseenv())(as.vector(1, typeof(x)), ...))
  if (is.integer(sample)) with_attributes(cast(result, "integer"), attributes(result)) else result
}
