"""One chDB session. Answers each line of SQL, as JSON, with its seconds and its rows or error.

The first answer's time includes the start of the session, but not of Python or the module.
"""

import json
import sys
import time

from chdb.session import Session

session = None
for line in sys.stdin:
    start = time.perf_counter()
    session = session or Session(sys.argv[1])
    try:
        rows, error = session.query(json.loads(line), "TSVRaw").bytes(), ""
    except RuntimeError as failure:
        rows, error = b"", str(failure)
    seconds = time.perf_counter() - start
    print(json.dumps([seconds, rows.decode(errors="replace"), error]), flush=True)
