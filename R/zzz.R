# What runs once all the other files are loaded, and when the package is loaded or attached.

list2env(stats::setNames(lapply(distribution_names, distribution_function), device_name(distribution_names)), topenv())

#' @evalNamespace asNamespace("cudamatrix")$namespace_directives()
method_table <- make_method_table()

define_methods(topenv())
max.col <- with_dots(max.col)

# The last three are in the defaults that the masks of svd() and qr.X() bring from base R.
utils::globalVariables(c(".Generic", "n", "p", "R"))

.onLoad <- function(libname, pkgname) {
  if (getRversion() < "4.3.0") watch_for_operator_conflicts()
  watch_packages()
}

.onAttach <- function(libname, pkgname) attach_masks(as.environment("package:cudamatrix"))

.onUnload <- function(libpath) stop_watching_packages()
