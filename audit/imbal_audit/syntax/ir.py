"""The lowered form of a file: nested sequences of built-in values, so that it can be cached as data.

A node is `(tag, *fields)`. `start` and `end` are character offsets. An absent child is None.

Expressions
    const value | name id | attr object name start end | index object key start end | slice lower upper step
    call function arguments keywords start end spans     keywords: (name or None, value); spans: the function's,
                                                         then each argument's, then each keyword value's
    tuple items | list items | dict pairs | star value | text parts | walrus name value | yield value spread
    binary operator left right | logic operator left right | unary operator value
    compare operator left right start end | choice test then otherwise | lambda definition
    comprehension key value loops                        key: None outside dicts; loops: (target, source, tests)

Statements
    do value | assign targets value | field name value | update target operator value | return value | leave kind
    if arms otherwise                                    arms: (test, body)
    for target source body otherwise | while test body otherwise | with items body | try body handlers finally
    def name parameters body decorators mentions start   parameters: (name, star, default, annotation)
    class name bases body decorators                     mentions: the names and attributes that the body uses
    outer kind names
    import dotted alias start separator                  separator: what parts a statement put before it from it
    from module level names module_start module_end start separator
                                                         names: (name, alias, start, end), or None for `*`
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

Node: TypeAlias = Sequence[Any]
Program: TypeAlias = Sequence[Node]
