# Installs the library and, in a build with CUDA, the program that compiles its kernels at run time.
folder <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH))
dir.create(folder, recursive = TRUE, showWarnings = FALSE)
files <- Sys.glob(c(paste0("*", SHLIB_EXT), "symbols.rds", "kernel-compiler"))
stopifnot(file.copy(files, folder, overwrite = TRUE))
