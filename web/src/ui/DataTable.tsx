import { Table } from "@mantine/core";
import type { ReactNode } from "react";

import classes from "./ui.module.css";

export interface Column<T> {
  name: string;
  cell: (row: T) => ReactNode;
  /** Left out on a narrow screen. */
  minor?: boolean;
  /** Holds text of any length. */
  grows?: boolean;
}

interface Props<T> {
  label: string;
  columns: Column<T>[];
  rows: T[];
  keyOf: (row: T) => string | number;
  /** These rows are of the filter or page before. */
  busy?: boolean;
}

export function DataTable<T>({ label, columns, rows, keyOf, busy }: Props<T>) {
  const classOf = (column: Column<T>) => (column.minor ? "wide-only" : undefined);
  return (
    <Table
      className={classes.table}
      aria-label={label}
      aria-busy={busy}
      horizontalSpacing="md"
      verticalSpacing={9}
      highlightOnHover
    >
      <Table.Thead>
        <Table.Tr>
          {columns.map((column) => (
            <Table.Th key={column.name} className={classOf(column)}>
              {column.name}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((row) => (
          <Table.Tr key={keyOf(row)}>
            {columns.map((column) => (
              <Table.Td key={column.name} className={classOf(column)} data-grows={column.grows}>
                {column.cell(row)}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
