# Linear systems.

solve_dense <- function(a, b, tol = NULL, ...) {
  if (inherits(a, c("gpulu", "gpuqr"))) {
    return(base::solve(a, b, tol = tol, ...))
  }
  if (are_operands(a)) solve_system(as_matrix(a), if (!missing(b)) b, tol)
}

# Returns NULL if `a` is not finite.
solve_system <- function(a, b, tol) {
  system <- check_system(a, b, tol, rownames(a), colnames(a))
  out <- lu_solve(a, system$b, inverts = is.null(b), system$tol)
  if (!is.null(out)) with_attributes(out, system$shape)
}

# Fills in the defaults of `b` and `tol`, and works out the shape of the solution.
check_system <- function(a, b, tol, equations, unknowns) {
  n <- nrow(a)
  if (n == 0) abort("'a' is 0-diml")
  if (ncol(a) != n) abort("'a' (", shape_text(a), ") must be square")
  if (is.null(b)) {
    b <- with_attributes(identity_matrix(n, real_type(a)), list(dimnames = list(NULL, equations)))
  }
  b_dim <- if (is.matrix(b)) dim(b) else c(length(b), 1)
  if (b_dim[[2]] == 0) abort("no right-hand side in 'b'")
  if (b_dim[[1]] != n) {
    abort(
      "'b' (", paste(count_text(b_dim), collapse = " x "), ") must be compatible with 'a' (",
      shape_text(a), ")"
    )
  }
  if (is.null(tol)) tol <- epsilon_of(a, b)
  shape <- if (is.matrix(b)) {
    list(dim = b_dim, dimnames = dimnames_if_any(unknowns, colnames(b)))
  } else {
    list(names = unknowns)
  }
  list(b = b, tol = check_number(tol), shape = shape)
}

solve_backward <- function(r, x, k = NCOL(r), upper.tri = TRUE, transpose = FALSE, ...) {
  r <- as_matrix(r)
  b <- as_matrix(x)
  if (!is_count(k, min(dim(r), nrow(b))) || k < 1) {
    abort(
      "invalid 'k' argument: it must fit the triangle (", shape_text(r), ") and 'x' (",
      shape_text(x), ")"
    )
  }
  out <- substitute_triangle(r, b, k, check_flag(upper.tri), check_flag(transpose))
  with_attributes(out, list(dim = if (is.matrix(x)) c(k, ncol(b))))
}

solve_forward <- function(l, x, k = NCOL(l), upper.tri = FALSE, transpose = FALSE) {
  solve_backward(l, x, k, upper.tri, transpose)
}
