# Matrix products. Their generics differ by R version: `%*%` has had S3 dispatch since 4.3, and
# crossprod and tcrossprod since 4.4.

product <- function(name, x, y, trans_x, trans_y) {
  out <- matrix_product(x, y, trans_x, trans_y)
  if (!is.null(out)) {
    return(out)
  }
  if (is_sparse(x) || is_sparse(y)) sparse_product(x, y, trans_x, trans_y) else on_host(name, x, y)
}

#' Matrix product
#'
#' Before R 4.3, `%*%` cannot dispatch on an S3 class, so there the package exports this version.
#' It calls [base::%*%] unless an operand is on the device.
#'
#' @return The matrix product.
#' @examples
#' creategpu(diag(2)) %*% c(3, 4)
#' @name matmult
#' @aliases %*%
#' @keywords internal
#' @rawNamespace if (getRversion() < "4.3.0") export("%*%")
#' @rawNamespace if (getRversion() >= "4.3.0") S3method("%*%", gpuarray, multiply_matrices)
#' @rawNamespace if (getRversion() >= "4.3.0") S3method("%*%", gpusparse, multiply_matrices)
NULL

multiply_matrices <- function(x, y) product("%*%", x, y, FALSE, FALSE)

if (getRversion() < "4.3.0") {
  `%*%` <- function(x, y) {
    if (!.Call(C_any_has_class, list(x, y))) {
      return(base::`%*%`(x, y))
    }
    product("%*%", x, y, FALSE, FALSE)
  }
}

#' @rawNamespace if (getRversion() >= "4.4.0") S3method(crossprod, gpuarray, cross_multiply)
#' @rawNamespace if (getRversion() >= "4.4.0") S3method(tcrossprod, gpuarray, tcross_multiply)
#' @rawNamespace if (getRversion() >= "4.4.0") S3method(crossprod, gpusparse, cross_multiply)
#' @rawNamespace if (getRversion() >= "4.4.0") S3method(tcrossprod, gpusparse, tcross_multiply)
NULL

cross_multiply <- function(x, y = NULL, ...) {
  product("crossprod", x, if (is.null(y)) x else y, TRUE, FALSE)
}

tcross_multiply <- function(x, y = NULL, ...) {
  product("tcrossprod", x, if (is.null(y)) x else y, FALSE, TRUE)
}

if (getRversion() < "4.4.0") {
  set_device_method("crossprod", c("x", "y"), cross_multiply, device_classes)
  set_device_method("tcrossprod", c("x", "y"), tcross_multiply, device_classes)
}
