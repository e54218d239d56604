# Matrix norms and condition numbers.

#' @exportMethod norm rcond
NULL

# R's own methods for a missing argument go straight to base, and would displace Matrix's.
setMethod("norm", c("ANY", "missing"), function(x, type, ...) norm(x, type = "O", ...))
setMethod("rcond", c("ANY", "missing"), function(x, norm, ...) rcond(x, norm = "O", ...))

setMethod("norm", c("gpuarray", "character"), function(x, type, ...) {
  code <- if (isTRUE(nchar(type) == 1)) toupper(type) else ""
  if (!are_operands(x) || length(x) == 0 || !code %in% c("O", "1", "I", "F", "E", "M", "2")) {
    return(on_host("norm", x, type, ...))
  }
  if (code == "2") {
    return(if (anyNA(x)) NA_real_ else singular_values(x)[[1]])
  }
  if (!is.matrix(x)) abort("'A' must be a numeric matrix, not a vector of ", shape_text(x))
  switch(EXPR = code,
    F = ,
    E = euclidean_norm(x),
    M = reduce(map("abs", x), "max"),
    largest_line_sum(x, code == "I")
  )
})

setMethod("rcond", c("gpuarray", "character"), function(x, norm, triangular = FALSE, ...) {
  plain <- are_operands(x) && is.matrix(x) && length(x) > 0 && isTRUE(norm %in% c("O", "I", "1"))
  out <- if (plain && is_flag(triangular) && ...length() == 0) reciprocal_condition(x, norm == "I", triangular)
  if (is.null(out)) on_host("rcond", x, norm, triangular = triangular, ...) else out
})

# Returns NULL if `x` is not finite.
reciprocal_condition <- function(x, infinity_norm, triangular) {
  if (nrow(x) != ncol(x)) {
    triangle_rcond(qr.R(upright_qr(x)), infinity_norm)
  } else if (triangular) {
    triangle_rcond(x, infinity_norm)
  } else {
    lu_factors(x, TRUE, infinity_norm)$rcond
  }
}

upright_qr <- function(x) qr.gpuarray(if (nrow(x) < ncol(x)) t(x) else x)

# R's versions define kappa differently, so base R finishes the work on a small stand-in.
#' @export
kappa.gpuarray <- function(z, exact = FALSE, norm = NULL, method = c("qr", "direct"), ...) {
  method <- match.arg(method)
  if (are_operands(z) && length(z) > 0) {
    z <- as_matrix(z)
    if (isTRUE(exact) && (is.null(norm) || identical(norm, "2"))) {
      d <- singular_values(z)
      return(kappa(diag(c(d[[1]], min(d[d > 0], d[[1]]), min(d))), exact = TRUE))
    }
    if (isFALSE(exact) && (method == "qr" || nrow(z) != ncol(z))) {
      return(kappa(upright_qr(z), norm = norm, ...))
    }
  }
  on_host("kappa", z, exact = exact, norm = norm, method = method, ...)
}

#' @export
kappa.gpuqr <- function(z, ...) kappa(structure(list(qr = gathergpu(qr.R(z))), class = "qr"), ...)
