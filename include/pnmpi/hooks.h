/* What a module may define, all of it optional. Each hook runs in every module of every stack, in
 * the configuration's order, before the next hook runs in any. */
#ifndef PNMPI_HOOKS_H
#define PNMPI_HOOKS_H

#include <pnmpi/attributes.h>

STRATA_BEGIN_DECLS

/* As if the module had called PNMPI_Service_RegisterModule. */
extern STRATA_API const char *PNMPI_ModuleName;

/* All modules are loaded, and MPI is not up. Register names, services and globals here. */
STRATA_API void PNMPI_RegistrationPoint(void);

/* MPI is still not up. Look other modules' services up here. */
STRATA_API void PNMPI_Init(void);

/* The process exits. Other modules can still be used. */
STRATA_API void PNMPI_Fini(void);

/* Other modules can no longer be used. */
STRATA_API void PNMPI_UnregistrationPoint(void);

STRATA_END_DECLS

#endif
