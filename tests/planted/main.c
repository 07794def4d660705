/* kernelrace with the planted workload in place of its own. */
#include "cli/cli.h"
#include "planted/planted.h"

int main(int argument_count, char **arguments)
{
    return kr_cli_main(argument_count, arguments, kr_planted_workloads);
}
