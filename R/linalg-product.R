# Cross products. The plain product goes straight to the engine.

cross_multiply <- function(.name, x, y = NULL, ...) {
  if (is.null(y)) y <- x
  matrix_product(x, y, .name == "crossprod", .name == "tcrossprod")
}
