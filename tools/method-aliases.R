# The aliases that R wants for each of the installed package's S4 methods, for ?gpuarray.
local({
  namespace <- asNamespace("cudamatrix")
  aliases <- unlist(lapply(methods::getGenerics(namespace), function(name) {
    signatures <- methods::findMethods(name, namespace)@signatures
    vapply(signatures, function(signature) paste(c(name, signature), collapse = ","), "")
  }))
  # These exist only from R 4.3.
  aliases <- union(aliases, outer(c("%%*%%,Matrix,%s", "%%*%%,%s,Matrix"), c("gpuarray", "gpusparse"), sprintf))
  paste0("\\alias{", gsub("%", "\\\\%", sort(aliases, method = "radix")), "-method}")
})
