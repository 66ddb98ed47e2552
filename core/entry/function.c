/* Looks entry points up by name. */
#include "core/entry/function.h"

#include <strata/chain.h>
#include <string.h>

/* Arrays and not pointers, which every process that inherits the preload would have to relocate. */
static const char names[FUNCTIONS][FUNCTION_NAME_MAX - 1] = {
#define C_FUNCTION(index, name, token) #name,
#define FORTRAN_FUNCTION C_FUNCTION
#include "functions.def"
#undef C_FUNCTION
};

static const short tokens[FUNCTIONS] = {
#define C_FUNCTION(index, name, token) token,
#include "functions.def"
};

int function_token(int function)
{
    return tokens[function];
}

const char *function_name(int function)
{
    return names[function];
}

const char *function_shifted_name(int function, char name[FUNCTION_NAME_MAX])
{
    name[0] = function < C_FUNCTIONS ? 'P' : 'p';
    memcpy(name + 1, names[function], sizeof(names[function]));
    return name;
}

static int search(const char *name, int low, int high)
{
    while (low < high) {
        int middle = low + (high - low) / 2;
        int order = strcmp(name, names[middle]);
        if (order == 0)
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NO_FUNCTION;
}

static bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

static bool is_upper(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static bool has_prefix(const char *symbol, const char *prefix, char extension)
{
    return symbol[0] == prefix[0] && symbol[1] == prefix[1] && symbol[2] == prefix[2] &&
           (symbol[3] == '_' || (symbol[3] == extension && symbol[4] == '_'));
}

bool function_has_c_form(const char *symbol)
{
    if (!has_prefix(symbol, "MPI", 'X'))
        return false;
    while (*symbol != '\0' && !is_lower(*symbol))
        symbol++;
    return *symbol != '\0';
}

static int search_fortran(const char *symbol)
{
    char name[FUNCTION_NAME_MAX];
    size_t length = strlen(symbol);
    while (symbol[length - 1] == '_')
        length--;
    if (length + 2 > sizeof(name))
        return NO_FUNCTION;
    for (size_t i = 0; i < length; i++)
        name[i] = (char)(is_upper(symbol[i]) ? symbol[i] - 'A' + 'a' : symbol[i]);
    name[length] = '_';
    name[length + 1] = '\0';
    return search(name, C_FUNCTIONS, FUNCTIONS);
}

int function_find(const char *symbol, bool *shifted)
{
    *shifted = symbol[0] == 'P' || symbol[0] == 'p' || symbol[0] == 'X';
    symbol += *shifted;
    if (function_has_c_form(symbol))
        return search(symbol, 0, C_FUNCTIONS);
    if (has_prefix(symbol, "mpi", 'x') || has_prefix(symbol, "MPI", 'X'))
        return search_fortran(symbol);
    return NO_FUNCTION;
}

int strata_function_id(const char *name)
{
    return search(name, 0, C_FUNCTIONS);
}
