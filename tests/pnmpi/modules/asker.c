/* Registers all kinds of things, and prints what the service functions answer. services.bats has
 * the configuration that it expects. */
#include <assert.h>
#include <pnmpi/hooks.h>
#include <pnmpi/service.h>
#include <stdio.h>
#include <string.h>

static_assert(offsetof(PNMPI_Service_descriptor_t, fct) == 56, "binary modules rely on the layout");
static_assert(offsetof(PNMPI_Global_descriptor_t, addr) == 32, "binary modules rely on the layout");

#define UNTOUCHED 77
#define SHOW(function, ...)                                                                        \
    printf("%s(%s): %s", #function, #__VA_ARGS__,                                                  \
           PNMPI_Service_strerror(PNMPI_Service_##function(__VA_ARGS__)))
#define ASK(function, ...) (n = UNTOUCHED, SHOW(function, __VA_ARGS__), printf(", %d\n", n))

static int self = -1;

static int older(void)
{
    return 1;
}

static int newer(void)
{
    return 100 + self;
}

void PNMPI_RegistrationPoint(void)
{
    char name[300] = "";
    PNMPI_Service_GetModuleSelf(&self);
    PNMPI_Service_RegisterModule("replaced");
    memset(name, 'x', sizeof(name) - 1);
    PNMPI_Service_RegisterModule(self == 0 ? name : "twin");

    PNMPI_Service_descriptor_t service = {"count", "i", older};
    PNMPI_Service_RegisterService(&service);
    service.fct = newer;
    PNMPI_Service_RegisterService(&service);
    PNMPI_Service_RegisterService(&(PNMPI_Service_descriptor_t){"count", "p", older});
    PNMPI_Service_RegisterGlobal(&(PNMPI_Global_descriptor_t){"self", 'i', {.i = &self}});
}

static void ask_service(int handle, const char *name, const char *signature)
{
    PNMPI_Service_descriptor_t service = {.fct = NULL};
    PNMPI_Global_descriptor_t global = {.addr.i = NULL};
    int first = PNMPI_Service_GetServiceByName(handle, name, signature, &service);
    int second = PNMPI_Service_GetGlobalByName(handle, name, signature[0], &global);
    printf("%d %s/%s: service %d, %d; global %d, %d\n", handle, name, signature, first,
           service.fct != NULL ? service.fct() : UNTOUCHED, second,
           global.addr.i != NULL ? *global.addr.i : UNTOUCHED);
}

static void ask_argument(int handle, const char *name)
{
    const char *value = "untouched";
    int status = PNMPI_Service_GetArgument(handle, name, &value);
    printf("%d %s: argument %d, %s\n", handle, name, status, value);
}

void PNMPI_Init(void)
{
    char cut[256] = "";
    int n;
    const char *key = PNMPI_Service_GetArgumentSelf("key");
    printf("self %d: pcontrol %d, key %s\n", self, PNMPI_Service_GetPcontrolSelf(),
           key != NULL ? key : "missing");
    if (self != 4)
        return;
    memset(cut, 'x', sizeof(cut) - 1);
    ASK(GetModuleByName, "twin", &n);
    ASK(GetModuleByName, cut, &n);
    ASK(GetModuleByName, "replaced", &n);
    ASK(GetModuleByName, "asker", &n);
    ASK(GetStackByName, "full", &n);
    ASK(GetStackByName, "empty", &n);
    ASK(GetStackByName, "default", &n);
    ASK(GetPcontrol, 0, &n);
    ASK(GetPcontrol, 1, &n);
    ASK(GetPcontrol, 6, &n);
    ASK(GetPcontrol, -1, &n);
    ask_service(1, "count", "i");
    ask_service(1, "count", "p");
    ask_service(1, "count", "I");
    ask_service(4, "self", "i");
    ask_service(4, "self", "l");
    ask_service(3, "count", "i");
    ask_service(999, "count", "i");
    ask_argument(0, "key");
    ask_argument(3, "key");
    ask_argument(1, "key");
    ask_argument(-1, "key");
    for (int status = 1; status >= -9; status--)
        printf("%s; ", PNMPI_Service_strerror(status));
    printf("%s\n", PNMPI_Service_strerror(PNMPI_NOT_IMPLEMENTED));
}
