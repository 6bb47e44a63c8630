// Registers the one Rust entry point with R.

#include <stdint.h>

#include <R_ext/Rdynload.h>
#include <Rinternals.h>

SEXP savvy_engine__ffi(SEXP job, SEXP arguments, SEXP poll);
SEXP savvy_register__ffi(DllInfo *library);

// savvy marks a failure in the pointer's last bit, so that R unwinds only after Rust has returned.
static SEXP engine(SEXP job, SEXP arguments, SEXP poll) {
  uintptr_t marked = (uintptr_t)savvy_engine__ffi(job, arguments, poll);
  SEXP result = (SEXP)(marked & ~(uintptr_t)1);
  if (!(marked & 1)) return result;
  if (TYPEOF(result) == CHARSXP) Rf_errorcall(R_NilValue, "%s", CHAR(result));
  R_ContinueUnwind(result);
}

void R_init_silvics(DllInfo *library) {
  static const R_CallMethodDef methods[] = {{"engine", (DL_FUNC)&engine, 3}, {NULL, NULL, 0}};
  R_registerRoutines(library, NULL, methods, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
  savvy_register__ffi(library);
}
