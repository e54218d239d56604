# What runs once all the other files are loaded, and when the package is loaded or attached.

#' @evalNamespace asNamespace("cudamatrix")$namespace_directives()
method_table <- make_method_table()

define_methods(topenv())

# R takes this name for a method of max(), as it does base R's. R CMD check then wants dots and a registration.
#' @rawNamespace S3method(max, col)
formals(max.col) <- c(formals(max.col), alist(... = )) # nolint: spaces_inside_linter.

# The last three are in the defaults that the masks of svd() and qr.X() bring from base R.
utils::globalVariables(c(".Generic", "n", "p", "R"))

.onLoad <- function(libname, pkgname) {
  if (getRversion() < "4.3.0") watch_for_operator_conflicts()
  watch_packages()
}

.onAttach <- function(libname, pkgname) attach_masks(as.environment("package:cudamatrix"))

.onUnload <- function(libpath) stop_watching_packages()
