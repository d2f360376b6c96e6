import { Button } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import { Link } from "react-router";

export function LinkButton({ to, icon: Icon, children }: { to: string; icon: LucideIcon; children: string }) {
  return (
    <Button component={Link} to={to} variant="default" leftSection={<Icon size={15} />}>
      {children}
    </Button>
  );
}
