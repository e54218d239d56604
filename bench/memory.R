# Times a loop whose every result becomes garbage, and reports the memory that the package holds.
suppressPackageStartupMessages(library(cudamatrix))

held_mib <- function() round(gpustats()$bytes_held / 2^20)

measure <- function(length, rounds) {
  x <- gpusync(runifgpu(length))
  gc()
  before <- gpustats()
  seconds <- system.time(for (i in seq_len(rounds)) y <- gpusync(x + i))[["elapsed"]]
  collecting <- gpustats()$collection_seconds - before$collection_seconds
  held <- held_mib()
  rm(y)
  gc()
  data.frame(
    length, rounds,
    ms_each = signif(1000 * seconds / rounds, 3), share_collecting = round(collecting / seconds, 2),
    held_mib = held, after_gc_mib = held_mib()
  )
}

print(do.call(rbind, Map(measure, c(1e6, 4e7, 5e8), c(20000, 3000, 200))), row.names = FALSE)
