import { lazy } from "react";
import { createBrowserRouter, Navigate } from "react-router";

import { AuditPage } from "./audit/AuditPage";
import { CampaignPage } from "./campaign/CampaignPage";
import { CampaignsPage } from "./campaign/CampaignsPage";
import { CatalogPage } from "./catalog/CatalogPage";
import { CostsPage } from "./cost/CostsPage";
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
const CopyPage = lazy(() => import("./form/CopyPage"));
const ApplyPage = lazy(() => import("./form/ApplyPage"));
const ComparePage = lazy(() => import("./compare/ComparePage"));
const MovePage = lazy(() => import("./handover/MovePage"));
const NewCampaignPage = lazy(() => import("./campaign/NewCampaignPage"));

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
  { path: "requests/apply", Component: ApplyPage },
  { path: "requests/campaigns", Component: CampaignsPage },
  { path: "requests/campaigns/new", Component: NewCampaignPage },
  { path: "requests/campaigns/:id", Component: CampaignPage },
  { path: "requests/:id", Component: RequestPage },
  { path: "requests/:id/amend", Component: AmendPage },
  { path: "resources/compare", Component: ComparePage },
  { path: "resources/costs", Component: CostsPage },
  { path: "resources/move", Component: MovePage },
  { path: "resources/repositories", Component: RepositoriesPage },
  { path: "resources/:product/:namespace/:name", Component: ResourcePage },
  { path: "resources/:product/:namespace/:name/change", Component: ChangePage },
  { path: "resources/:product/:namespace/:name/copy", Component: CopyPage },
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
