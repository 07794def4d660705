#include "cli/cli.h"

int main(int argument_count, char **arguments)
{
    return kr_cli_main(argument_count, arguments, kr_workloads);
}
