"""Times sqlglot from Oracle to Hive on the statements of a folder that it can parse. Prints JSON.

Start-up, reading files, splitting them and failed statements are not counted against it.
"""
import json
import logging
import re
import sys
import time
from pathlib import Path

import sqlglot
import sqlglot.parser

if sqlglot.parser.__file__.endswith(".py"):
    sys.exit("this sqlglot lacks its compiled extension: pip install 'sqlglot[c]'")
logging.disable()

SQLPLUS = re.compile(r"^(WHENEVER|SET \w+ (ON|OFF)|PROMPT|SPOOL|EXEC|EXIT|DEFINE|REM|/$).*\n?", re.M)

size = seconds = 0
for path in sorted(Path(sys.argv[1]).rglob("*.sql")):
    for statement in SQLPLUS.sub("", path.read_text()).split(";\n"):
        start = time.process_time()
        try:
            tree = sqlglot.parse_one(statement, read="oracle")
            tree.sql(dialect="hive", copy=False)
        except sqlglot.errors.SqlglotError:
            continue
        if not isinstance(tree, sqlglot.exp.Command):
            seconds += time.process_time() - start
            size += len(statement.encode())
print(json.dumps({"version": sqlglot.__version__, "bytes": size, "seconds": seconds}))
