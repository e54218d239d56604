#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr() and memfd_create()
#include "cuda/compilation.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// It is installed beside this library.
static char *compiler_path(void) {
  static char path[PATH_MAX];
  Dl_info library;
  if (path[0] == '\0' && dladdr(path, &library) != 0) {
    const int folder_length = (int)(strrchr(library.dli_fname, '/') - library.dli_fname);
    snprintf(path, sizeof path, "%.*s/kernel-compiler", folder_length, library.dli_fname);
  }
  return path;
}

// In a process group of its own, which an interrupt at the terminal does not reach. Its complaints
// are only for those who ask to see the code.
static bool spawn(cm_compilation *self, bool is_quiet) {
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, self->file, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, self->file, STDOUT_FILENO);
  if (is_quiet) {
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  char *const arguments[] = {compiler_path(), NULL};
  const int error =
      posix_spawn(&self->process, arguments[0], &files, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error == 0;
}

bool cm_start_compilation(const cm_compiler_request *request, cm_compilation *out) {
  out->file = memfd_create("kernel", MFD_CLOEXEC);
  if (out->file < 0) {
    return false;
  }
  const bool started = pwrite(out->file, request, sizeof *request, 0) == sizeof *request &&
                       spawn(out, !request->as_ptx);
  if (!started) {
    close(out->file);
  }
  return started;
}

// Other code may have collected the process first, so its status is not used.
static bool has_ended(cm_compilation *self, int options) {
  if (self->process != 0) {
    const pid_t ended = waitpid(self->process, NULL, options);
    self->process = ended == 0 || (ended < 0 && errno == EINTR) ? self->process : 0;
  }
  return self->process == 0;
}

bool cm_compilation_has_ended(cm_compilation *self) { return has_ended(self, WNOHANG); }

char *cm_finish_compilation(cm_compilation *self) {
  while (!has_ended(self, 0)) {
    // A signal cut the wait short.
  }
  size_t bytes = 0;
  const off_t start = sizeof(cm_compiler_request);
  char *code =
      pread(self->file, &bytes, sizeof bytes, start) == sizeof bytes ? malloc(bytes) : NULL;
  if (code != NULL &&
      pread(self->file, code, bytes, start + (off_t)sizeof bytes) != (ssize_t)bytes) {
    free(code);
    code = NULL;
  }
  close(self->file);
  return code;
}
