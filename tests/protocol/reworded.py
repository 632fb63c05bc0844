"""The command, with every text from the model and every stage of a rank in other words."""

import re

from shmemtest.cli.main import main
from shmemtest.launch.simulation import Simulation
from shmemtest.protocol.journal import ActorKind
from shmemtest.protocol.orders import Stage


def reword(text):
    """Placeholders stay."""
    return re.sub(r"(<[a-z]+[ 0-9-]+>)|[A-Za-z]", lambda found: found[1] or "字", text)


def rewording(read):
    def reworded(*arguments):
        records = read(*arguments)
        for fields in map(vars, records):
            for name in fields.keys() & {"message", "fix", "text", "detail"}:
                fields[name] = reword(fields[name])
        return records

    return reworded


Simulation.read_journal = rewording(Simulation.read_journal)
Simulation.statuses = rewording(Simulation.statuses)
for member in (*Stage, *ActorKind):
    member._value_ = reword(member.value)
main()
