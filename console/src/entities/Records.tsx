import { Paper, Tabs } from "@mantine/core";
import { useNavigate, useParams } from "react-router";
import { RecordTypesDocument } from "../api/generated";
import { useLoad } from "../api/useLoad";
import { AddSource } from "../parts/AddSource";
import { Empty } from "../parts/Empty";
import { Loaded } from "../parts/Loaded";
import { NotFound } from "../parts/NotFound";
import { Page } from "../parts/Page";
import { paths } from "../paths";
import { type Module, useWorkspace } from "../shell/workspace";
import { RecordList } from "./records/RecordList";

export default function Records() {
  const params = useParams();
  const module = useWorkspace().modules.find(({ id }) => id === params.module);
  if (module && (!params.type || module.types.includes(params.type))) {
    return <ModulePage key={module.id} module={module} chosen={params.type} />;
  }
  return <NotFound what="list of records" />;
}

function ModulePage({ module, chosen }: { module: Module; chosen?: string }) {
  const { id, title, types, density } = module;
  const load = useLoad(RecordTypesDocument, { names: types });
  const navigate = useNavigate();
  const addSource = useWorkspace().can("IMPORT") && <AddSource />;
  const shown = chosen ?? types.find((one) => !density?.emptyTypes.includes(one)) ?? types[0];
  const advice = addSource ? density?.advice : undefined;
  const isSparse = density?.level === "SPARSE";
  return (
    <Page title={title} subtitle={isSparse && `There is little here so far. ${advice ?? ""}`}>
      <Loaded load={load}>
        {({ entityTypes }) => {
          const type = entityTypes.find(({ name }) => name === shown);
          const list = type && (
            <Paper p="md">
              <RecordList
                key={type.name}
                type={type}
                whenEmpty={
                  <Empty title={`No ${type.pluralTitle.toLowerCase()} yet`} action={addSource}>
                    {advice}
                  </Empty>
                }
              />
            </Paper>
          );
          if (!type || entityTypes.length === 1) return list;
          return (
            <Tabs value={type.name} onChange={(to) => to && navigate(paths.records(id, to))}>
              <Tabs.List mb="md">
                {entityTypes.map(({ name, pluralTitle }) => (
                  <Tabs.Tab key={name} value={name}>
                    {pluralTitle}
                  </Tabs.Tab>
                ))}
              </Tabs.List>
              <Tabs.Panel value={type.name}>{list}</Tabs.Panel>
            </Tabs>
          );
        }}
      </Loaded>
    </Page>
  );
}
