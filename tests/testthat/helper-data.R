edge_doubles <- c(NA, NaN, Inf, -Inf, 0, -0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 0.1, 2.5, -7.25, 1e-300, 1e300, -1e300)
edge_integers <- c(NA, 0L, 1L, -1L, 2L, -3L, 7L, 46341L, .Machine$integer.max, -.Machine$integer.max)
edge_logicals <- c(NA, TRUE, FALSE)
edge_values <- list(edge_doubles, edge_integers, edge_logicals)

# Either side of the blocks and tiles that the executors work in.
awkward_lengths <- c(0, 1, 2, 31, 33, 255, 256, 257, 1023, 1025, 2049, 70001)

random_matrix <- function(rows, cols) base::matrix(rnorm(rows * cols), rows, cols)

labelled <- function(x, margins = NULL) {
  if (is.null(dim(x))) {
    return(setNames(x, sprintf("e%d", seq_along(x))))
  }
  labels <- lapply(seq_along(dim(x)), function(k) sprintf("%s%d", letters[[k]], seq_len(dim(x)[[k]])))
  dimnames(x) <- setNames(labels, margins)
  x
}

shaped_samples <- list(
  empty = numeric(), scalar = 2, named_scalar = c(a = 3), pair = c(1.5, NA), named = labelled(c(4, -1, 2)),
  six = c(5, 3, 1, 2, 4, 3), integers = c(3L, NA, -2L), logicals = c(TRUE, FALSE, NA),
  unit_matrix = base::matrix(4), matrix = base::matrix(c(1, -2, 3, 0.5, 8, 6), 2),
  labelled_matrix = labelled(base::matrix(1:6, 2), c("down", "across")), tall = base::matrix(6:1 / 2, 3),
  column = labelled(base::matrix(c(1, 2, 3))), no_rows = base::matrix(0, 0, 2),
  cube = labelled(array(c(1:11, 0.5), c(2, 3, 2))), annotated = structure(c(1, 2, 3), note = "kept")
)

as_single <- function(x) gathergpu(creategpu(x, type = "single"))

is_single <- function(x) isgpu(x) && identical(attr(x, "gpuprecision"), "single")

positive_definite <- function(n) base::crossprod(random_matrix(n + 5, n)) + base::diag(n)
