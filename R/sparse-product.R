# Products with a sparse or banded factor.

# a x for a dense `x` and any `a`, with no attributes.
multiply_dense <- function(a, x) bare(matrix_product(a, x))

multiply_with_sparse <- function(x, y) sparse_product(x, y, FALSE, FALSE)

cross_multiply_sparse <- function(.name, x, y = NULL, ...) {
  sparse_product(x, if (is.null(y)) x else y, .name == "crossprod", .name == "tcrossprod")
}

# Brings the factors to a form that matrix_product() takes, unless both are sparse.
sparse_product <- function(x, y, trans_x, trans_y) {
  out <- matrix_product(x, y, trans_x, trans_y)
  if (!is.null(out)) {
    return(out)
  }
  factors <- lapply(list(any_operand(x, "x"), any_operand(y, "y")), function(x) if (length(dim(x)) == 2) x else bare(x))
  x <- factors[[1]]
  y <- factors[[2]]
  if (!is_sparse(x)) {
    return(matrix_product(x, if (trans_y) y else t(y), trans_x, TRUE))
  }
  if (trans_x) x <- t(x)
  if (!is_sparse(y)) {
    return(matrix_product(x, y, FALSE, trans_y))
  }
  if (trans_y) y <- t(y)
  if (ncol(x) != nrow(y)) abort("non-conformable arguments: 'x' acts as ", shape_text(x), " and 'y' as ", shape_text(y))
  `dimnames<-`(multiply_sparse(as_csr(x), as_csr(y)), list(rownames(x), colnames(y)))
}

# Either algorithm needs memory for every term, which can be far more than the result takes. So a
# product with too many terms for one go is made in blocks of rows.
multiply_sparse <- function(a, b, most_terms = 2^27) {
  lengths <- stored(take(row_lengths(b), a$columns))
  terms <- reduce(lengths, "sum")
  at_once <- function() {
    parts <- if (terms > 0) csr_product(a, b)
    if (is.null(parts)) {
      return(multiply_by_sorting(a, b))
    }
    new_sparse(c(nrow(a), ncol(b)), parts$starts, parts$columns, parts$values)
  }
  if (nrow(a) <= 1) {
    return(at_once())
  }
  out <- if (terms <= most_terms) tryCatch(at_once(), cudamatrix_out_of_memory = function(condition) NULL)
  if (!is.null(out)) {
    return(out)
  }
  top <- nrow(a) %/% 2
  halves <- list(run_axis(1, top), run_axis(top + 1, nrow(a) - top))
  stack_rows(lapply(halves, function(rows) multiply_sparse(select_rows(a, rows), b, most_terms)))
}

# Lists the terms, and adds up those that meet.
multiply_by_sorting <- function(a, b) {
  picked <- entries_of(select_rows(b, positions_axis(a$columns, nrow(b), FALSE, FALSE)))
  own <- entries_at(entries_of(a), picked$rows)
  terms <- list(rows = own$rows, columns = picked$columns, values = as_real(own$values * picked$values))
  dim <- c(nrow(a), ncol(b))
  compress(merge_entries(terms, dim, summing = TRUE), dim)
}
