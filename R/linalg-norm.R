# Matrix norms and condition numbers.

# The letter that names a norm, or NA.
norm_code <- function(type) {
  codes <- c("O", "1", "I", "F", "E", "M", "2")
  if (is.character(type) && length(type) == 1) codes[match(toupper(type), codes)] else NA
}

matrix_norm <- function(x, type = "O", ...) {
  code <- norm_code(type)
  if (is.na(code) || length(x) == 0) {
    return(NULL)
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
}

# Also returns NULL if `x` is not finite.
reciprocal_condition <- function(x, norm = "O", triangular = FALSE, ...) {
  plain <- is.matrix(x) && length(x) > 0 && is.character(norm) && isTRUE(norm %in% c("O", "I", "1"))
  if (!plain || !is_flag(triangular) || ...length() > 0) {
    return(NULL)
  }
  infinity_norm <- norm == "I"
  if (nrow(x) != ncol(x)) {
    triangle_rcond(qr.R(upright_qr(x)), infinity_norm)
  } else if (triangular) {
    triangle_rcond(x, infinity_norm)
  } else {
    lu_factors(x, TRUE, infinity_norm)$rcond
  }
}

upright_qr <- function(x) decompose_qr(if (nrow(x) < ncol(x)) t(x) else x)

# R's versions define kappa differently, so base R finishes the work on a small stand-in.
condition_number <- function(z, exact = FALSE, norm = NULL, method = c("qr", "direct"), ...) {
  method <- match.arg(method)
  if (length(z) == 0) {
    return(NULL)
  }
  z <- as_matrix(z)
  if (isTRUE(exact) && (is.null(norm) || identical(norm, "2"))) {
    d <- singular_values(z)
    kappa(diag(c(d[[1]], min(d[d > 0], d[[1]]), min(d))), exact = TRUE)
  } else if (isFALSE(exact) && (method == "qr" || nrow(z) != ncol(z))) {
    kappa(upright_qr(z), norm = norm, ...)
  }
}

#' @export
kappa.gpuqr <- function(z, ...) kappa(structure(list(qr = gathergpu(qr.R(z))), class = "qr"), ...)
