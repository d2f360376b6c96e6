import { lazy } from "react";
import { createBrowserRouter, Navigate } from "react-router";

import { AuditPage } from "./audit/AuditPage";
import { CatalogPage } from "./catalog/CatalogPage";
import { FleetPage } from "./fleet/FleetPage";
import { RepositoriesPage } from "./fleet/RepositoriesPage";
import { root } from "./links";
import { ApprovalsPage } from "./request/ApprovalsPage";
import { RequestPage } from "./request/RequestPage";
import { RequestsPage } from "./request/RequestsPage";
import { ResourcePage } from "./resource/ResourcePage";
import { Gate } from "./session/Gate";
import { useRight } from "./session/me";
import { SignedInPage } from "./session/SignedInPage";
import { Crash, NoSuchPage } from "./shell/dead-ends";
import { Shell } from "./shell/Shell";

const CreatePage = lazy(() => import("./form/CreatePage"));
const ChangePage = lazy(() => import("./form/ChangePage"));
const AmendPage = lazy(() => import("./form/AmendPage"));

function Home() {
  const [requests, approves] = [useRight("request"), useRight("approve")];
  return <Navigate replace to={requests && !approves ? "/catalog" : "/fleet"} />;
}

// A new first segment also goes into PAGES in src/api/http/console.rs.
const pages = [
  { index: true, Component: Home },
  { path: "catalog", Component: CatalogPage },
  { path: "catalog/:product", Component: CreatePage },
  { path: "requests", Component: RequestsPage },
  { path: "requests/:id", Component: RequestPage },
  { path: "requests/:id/amend", Component: AmendPage },
  { path: "resources/repositories", Component: RepositoriesPage },
  { path: "resources/:product/:namespace/:name", Component: ResourcePage },
  { path: "resources/:product/:namespace/:name/change", Component: ChangePage },
  { path: "fleet", Component: FleetPage },
  { path: "approvals", Component: ApprovalsPage },
  { path: "audit", Component: AuditPage },
  { path: "*", Component: NoSuchPage },
];

export const router = createBrowserRouter(
  [
    { path: "signed-in", Component: SignedInPage, ErrorBoundary: Crash },
    {
      element: (
        <Gate>
          <Shell />
        </Gate>
      ),
      ErrorBoundary: Crash,
      children: [{ ErrorBoundary: Crash, children: pages }],
    },
  ],
  { basename: root.pathname },
);
