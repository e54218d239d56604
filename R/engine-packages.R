# What happens when another package is loaded, before or after this one.

# Beside an object of the Matrix package a dense device array is downloaded, and Matrix does the work.
# Beside a sparse one, the Matrix object is uploaded. Matrix's own methods would mistake our classes.
meet_matrix_package <- function() {
  groups <- c(Arith = "Ops", Compare = "Ops", Logic = "Ops")
  for (name in c(names(groups), "%*%", "crossprod", "tcrossprod", "solve", "all.equal")) {
    row <- method_table[[if (name %in% names(groups)) groups[[name]] else name]]
    generic <- methods::getGeneric(name, where = asNamespace("Matrix"))
    set_row_method(generic, row, list(c("Matrix", "gpuobject"), c("gpuobject", "Matrix")))
  }
}

# Diagonal() refuses whatever has a class. Its copy on the search path is given the ordinary twin of a
# device array, and Matrix's namespace stays as it is.
guard_diagonal <- function(...) {
  attached <- as.environment("package:Matrix")
  if (identical(attached$Diagonal, Matrix::Diagonal)) {
    download <- bquote(if (inherits(x, "gpuarray")) x <- .(own_object(quote(to_host)))(x))
    unlockBinding("Diagonal", attached)
    attached$Diagonal <- with_statements_in_front(Matrix::Diagonal, list(download))
    lockBinding("Diagonal", attached)
  }
}

uses_s4 <- function(package) any(grepl("^\\.__[CT]__", names(asNamespace(package))))

meet_package <- function(package, ...) {
  if (package == "vctrs") meet_vctrs()
  if (!uses_s4(package)) {
    return()
  }
  join_class_unions()
  masked <- table_rows(is_exported)
  for (name in intersect(names(masked), getNamespaceExports(package))) {
    generic <- getExportedValue(package, name)
    if (isS4(generic) && extends_row(generic, masked[[name]])) extend_generic(generic, masked[[name]])
  }
  if (package == "Matrix") meet_matrix_package()
}

# R has no hook for the loading of any package, only one for each name.
package_hooks <- function() {
  packages <- setdiff(c("Matrix", "vctrs", list.files(.libPaths())), "cudamatrix")
  hooks <- rep(list(meet_package), length(packages))
  names(hooks) <- vapply(packages, packageEvent, "", "onLoad")
  c(hooks, stats::setNames(list(guard_diagonal), packageEvent("Matrix", "attach")))
}

watch_packages <- function() {
  for (package in setdiff(loadedNamespaces(), c("base", "cudamatrix"))) meet_package(package)
  if ("package:Matrix" %in% search()) guard_diagonal()
  hooks <- package_hooks()
  Map(setHook, names(hooks), hooks)
}

stop_watching_packages <- function() {
  is_foreign <- function(hook) !identical(environment(hook), topenv())
  for (event in names(package_hooks())) setHook(event, Filter(is_foreign, getHook(event)), "replace")
}
