# vctrs, and so dplyr and tibble, take a device array as its ordinary twin.

# It shares the payload of `x`, so it is downloaded only if it is read, and then only once.
without_class <- function(x) {
  attributes(x)[c("class", "gpuprecision")] <- NULL
  x
}

# No elements, and so no transfer.
ordinary_prototype <- function(x) {
  if (!inherits(x, "gpuarray")) {
    return(x)
  }
  empty <- vector(typeof(x), 0)
  if (!is.null(dim(x))) dim(empty) <- c(0, dim(x)[-1])
  empty
}

meet_vctrs <- function() {
  register <- function(generic, class, method) registerS3method(generic, class, method, asNamespace("vctrs"))
  common_type <- function(x, y, ...) vctrs::vec_ptype2(ordinary_prototype(x), ordinary_prototype(y), ...)
  # vctrs takes a classed subscript for a mask if it has a common type with logical, so there numbers must
  # have none. That question alone comes with no name for the second argument.
  beside_logical <- function(x, y, ..., x_arg = "", y_arg = "") {
    if (is.numeric(x) && !nzchar(y_arg)) vctrs::stop_incompatible_type(x, y, x_arg = x_arg, y_arg = y_arg)
    common_type(x, y)
  }
  convert <- function(x, to, ...) vctrs::vec_cast(to_host(x), ordinary_prototype(to), ...)
  # vctrs looks for methods by the first class alone.
  ours <- c(names(ordinary_classes), "gpuarray")
  others <- c("logical", "integer", "double", "complex")
  for (class in ours) {
    register("vec_proxy", class, function(x, ...) without_class(x))
    register("vec_ptype", class, function(x, ...) `oldClass<-`(ordinary_prototype(x), oldClass(x)))
    register("vec_restore", class, function(x, to, ...) x)
    for (pair in c(paste0(class, ".", c(ours, others)), paste0(others, ".", class))) {
      register("vec_ptype2", pair, common_type)
      register("vec_cast", pair, convert)
    }
    register("vec_ptype2", paste0(class, ".logical"), beside_logical)
  }
}
